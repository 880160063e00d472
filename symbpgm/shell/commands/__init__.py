"""One module for each command, with the same name. Each holds a click `command`, and is imported when it is used."""
