"""Users' files in; Parquet, CSV and workbooks out."""
