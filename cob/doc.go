// Package cob reads, writes, disassembles and runs COB, the bytecode of Total
// Annihilation's unit scripts.
//
// [Parse] gives a [File], and [Link] turns that into a [Program], which all
// units of a type share. Everything that changes as a unit's scripts run is in
// its [Memory]: plain rows that the caller stores, hashes and restores. A [VM]
// runs a Program on a Memory, and reaches the rest of the game through a [Host].
//
// No script can crash or hang the VM. One that goes wrong is reported as a
// [Fault], in the same way on every machine.
//
// A [Tracer] watches threads run, and [DebugInfo] puts what it sees in the words of the source.
package cob
