package protocol

import (
	"embed"

	"github.com/kbot-replay/kbot-replay/replay"
)

// Portable holds the files that build in every release, given a definitionsOf.
//
//go:embed messages.go server.go
var Portable embed.FS

func definitionsOf(e replay.Engine) (list [][3]string) {
	for _, d := range replay.DefinitionsOf(e) {
		list = append(list, [3]string{d.Name, d.Key, d.Value})
	}
	return list
}
