// Package desync finds where two runs of one match began to differ: the tick, the row, the field and
// both values.
//
// Each run is a [Side]: a replay, a wire capture or another game's dump.
//
//   - [Diff] compares two sides, and gives a [Report].
//   - [DiffMany] says which of several agree, and [DiffFolders] compares two folders in pairs.
//   - [Side.Explain] compares one replay with a run on this build.
//   - [Trace] follows one field through a match.
//   - [Import] turns a dump into a replay.
//
// The package knows a game only as a [replay.Driver]. Without one it still names the tick, the fields
// and the owners, from what the files store. It gives values only once a recorded hash confirms them.
//
// A comparison goes through these files in turn:
//
//	side*.go, load.go  open the files, and read them as sides of one kind
//	headers.go         compare the setup and the game data
//	scan.go, agree.go  compare every tick that both hold
//	account.go         fill in the [replay.Account], which decides the result
//	examine*.go        run the first bad tick again, and say what differs in it
//	describe*.go       lay the report out
package desync
