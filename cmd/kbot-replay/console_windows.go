package main

import (
	"os"

	"golang.org/x/sys/windows"
)

// enableEscapes has a console act on escape codes, and reports whether it will. One from before
// Windows 10 refuses, and so gets plain text. Standard input is left as it is.
func enableEscapes(file *os.File) bool {
	if file == os.Stdin {
		return true
	}
	const wanted = windows.ENABLE_PROCESSED_OUTPUT | windows.ENABLE_VIRTUAL_TERMINAL_PROCESSING
	console := windows.Handle(file.Fd())
	var mode uint32
	return windows.GetConsoleMode(console, &mode) == nil && windows.SetConsoleMode(console, mode|wanted) == nil
}
