package probe

import "embed"

// Language is the version of Go under which the Files are compiled.
const Language = "go1.23"

// Files are the sources of this package that are copied into a build.
//
//go:embed probe.go types.go control.go switch*.go image.go
var Files embed.FS
