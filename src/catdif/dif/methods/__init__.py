"""One file a DIF method. Each is named in `dif/registry.py`."""
