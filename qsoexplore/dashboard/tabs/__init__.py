"""One module or package a tab, each defining `build(state)`, which is called when it is first shown."""
