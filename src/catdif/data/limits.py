"""The sizes that catdif takes. Anything larger is refused before the work starts."""

MAX_ITEMS = 20_000  # tables of every item at every ability then take about 600 MB
MAX_STEPS = 100  # a response is stored in one byte
MAX_LENGTH = 2000  # items in an adaptive test: several times the longest exam
MAX_EXAMINEES = 5_000_000  # in one simulation
MAX_ROWS = 100_000_000  # in a file; that many take about 9 GB of memory
MAX_CELLS = 1_000_000_000  # in a file, and responses in one simulation
MAX_BYTES = 10_000_000_000  # of a file
MAX_WORKBOOK_BYTES = 200_000_000  # a workbook is unpacked whole, to many times its size
