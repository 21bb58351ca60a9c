"""The rqt panel, which plugin.xml declares."""
