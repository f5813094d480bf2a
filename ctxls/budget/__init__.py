"""Works out what fills each conversation's window, and keeps its timeline. Of a pack it knows only the cost."""
