package wire_test

import (
	"fmt"
	"log"

	"github.com/kbot-replay/kbot-replay/replay/wire"
)

func Example() {
	ping, err := wire.Encode(wire.ClientMessage{Type: wire.TypePing, Ping: &wire.Ping{Seq: 7}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(ping))

	m, err := wire.DecodeServer([]byte(`{"type":"hash","hash":{"tick":48,"hash":"12345"}}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Hash.Tick, m.Hash.Hash)
	// Output:
	// {"type":"ping","ping":{"seq":7}}
	// 48 12345
}
