//go:build !windows

package main

import "os"

// enableEscapes has nothing to do, since these systems' terminals always act on escape codes.
func enableEscapes(*os.File) bool { return true }
