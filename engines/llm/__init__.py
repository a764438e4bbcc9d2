"""Language models behind one streaming contract."""
