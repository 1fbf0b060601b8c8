"""The local web page: JSON routes over the library, and static files that call them."""
