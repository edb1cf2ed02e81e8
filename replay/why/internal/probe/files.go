package probe

import "embed"

// Files are the sources of this package that are copied into a probed build.
//
//go:embed probe.go types.go control.go
var Files embed.FS
