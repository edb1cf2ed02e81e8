// Package replay records lockstep matches to .rep files, reads them back, and runs them again.
//
// Three types do most of the work:
//
//   - A [Recorder] writes a replay as its match runs. [Record] plays a whole [Match] through one.
//   - A [Reader] gives the header of a replay, and the orders, hashes and states of any tick.
//   - A [Playhead] runs a replay on an engine. It seeks, steps and checks each hash.
//
// [Verify] and [Rerecord] are built from those. An [Account] decides the [Result] of every
// comparison, here and in the packages below this one.
//
// The package knows a game only as a [Driver] that opens an [Engine]. Orders, setup and game data are
// bytes that it never looks into. Package replay/kbot is the driver of this module's own simulation,
// replay/adapt makes one from any Go game, and replay/engine from a program in any language.
//
// A file is enough by itself. It holds the setup, the game data and the schema of the state, and for
// every tick the orders and the hash of the whole state. It is written as the match runs, so a crash
// leaves a readable file. docs/reference/replay-format.md specifies the layout.
//
// Tick 0 is the state before the first step. Tick N is the state after step N, and the orders of
// tick N are those which that step applied.
package replay
