"""Where the editors meet the log: preview chats, and storylines made from plans."""
