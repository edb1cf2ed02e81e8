package defs

import "io/fs"

// Layer is a game folder or archive, with the name that warnings and errors put before its paths.
type Layer struct {
	fs.FS
	Name string
}

// Named returns a layer whose files are called name/path in warnings and errors.
func Named(name string, layer fs.FS) fs.FS { return Layer{layer, name} }
