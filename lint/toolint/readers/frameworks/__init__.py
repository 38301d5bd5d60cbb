"""One reader for each Python framework. `readers/catalogue.py` lists them."""
