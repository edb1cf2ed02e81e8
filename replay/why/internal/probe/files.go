package probe

import "embed"

// Files is the source that a probed build takes of this package.
//
//go:embed probe.go types.go control.go
var Files embed.FS
