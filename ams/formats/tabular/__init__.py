"""Tables as people save them: delimited text, workbooks and rows of JSON."""
