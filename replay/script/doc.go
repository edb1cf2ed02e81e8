// Package script shows what the unit scripts of a replay did, by running it again with a tracer.
//
// [Trace] tells the lives of one unit's threads, down to single lines. [Coverage] counts the lines that
// any number of matches have run. Every tick that either reports has been checked against its recorded hash.
package script
