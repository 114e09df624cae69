"""DIF methods behind one interface."""
