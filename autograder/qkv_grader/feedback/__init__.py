"""The one page that tells a student their marks, whichever command or button asks for it."""
