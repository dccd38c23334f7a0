"""Any colony's log as a newspaper, written by code. No model is asked, so nothing in it is made up."""
