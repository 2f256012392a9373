"""What lists, search and charts read. It follows the log by about a second, off the commit path."""
