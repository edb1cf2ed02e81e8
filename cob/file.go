package cob

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/kbot-replay/kbot-replay/cob/internal/op"
)

// A file is little-endian words. The header's fields are at these bytes, and
// its offsets count bytes from the start of the file. After it come the code,
// the tables in the order of their fields, and the names, each ended by a NUL.
const (
	atVersion     = 0
	atScriptCount = 4
	atPieceCount  = 8
	atCodeWords   = 12
	atStaticCount = 16
	atEntries     = 24 // offset of one index into the code for each script
	atScriptNames = 28 // offset of one offset for each name
	atPieceNames  = 32
	atCode        = 36
	atStrings     = 40
	atSoundNames  = 44 // version 6 only
	atSoundCount  = 48 // version 6 only

	headerSize4 = 44
	headerSize6 = 52
)

// MaxFileSize is the size in bytes of the largest file that [Parse] accepts.
const MaxFileSize = 4 << 20

// File is the content of a .cob file.
type File struct {
	Version int      // 4, or 6 for a file with a table of sounds
	Code    []uint32 // of all scripts; entries and jumps are indexes into it
	Scripts []Script
	Pieces  []string
	Sounds  []string
	Statics int // how many variables the threads of a unit share
}

// Script is a named entry point. It has no length: code may run on into the next.
type Script struct {
	Name  string
	Entry int
}

// Parse reads a .cob file of version 4 or 6. It checks the layout but not the
// code, since real files hold words that never run and are not instructions.
func Parse(data []byte) (*File, error) {
	if len(data) > MaxFileSize {
		return nil, fmt.Errorf("larger than the limit of %d bytes for a COB file", MaxFileSize)
	}
	r := reader{data: data}
	f := &File{Version: int(r.field(atVersion))}
	if r.err == nil && f.Version != 4 && f.Version != 6 {
		return nil, fmt.Errorf(
			"byte 0: not a COB file: it starts with %q, not version 4 or 6; compile BOS source first", data[:4])
	}
	scripts := r.count(atScriptCount, "scripts", op.MaxScripts)
	pieces := r.count(atPieceCount, "pieces", op.MaxPieces)
	f.Statics = r.count(atStaticCount, "static variables", op.MaxStatics)
	f.Code = r.words(atCode, "code", r.count(atCodeWords, "words of code", op.MaxCode))
	entries := r.words(atEntries, "entry table", scripts)
	for i, name := range r.names(atScriptNames, "script", scripts) {
		if entries[i] > uint32(len(f.Code)) {
			r.fail(r.field(atEntries)+4*uint32(i), "script %q starts at word %d, but the code has %d words",
				name, entries[i], len(f.Code))
		}
		f.Scripts = append(f.Scripts, Script{name, int(entries[i])})
	}
	f.Pieces = r.names(atPieceNames, "piece", pieces)
	if f.Version == 6 {
		f.Sounds = r.names(atSoundNames, "sound", r.count(atSoundCount, "sounds", op.MaxSounds))
	}
	if r.err != nil {
		return nil, r.err
	}
	return f, nil
}

// reader keeps its first error, after which every table reads as empty.
type reader struct {
	data []byte
	err  error
}

func (r *reader) fail(at uint32, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("byte %d: %s; the file is cut off or damaged, so copy or compile it again",
			at, fmt.Sprintf(format, args...))
	}
}

func (r *reader) field(at uint32) uint32 {
	if int(at)+4 > len(r.data) {
		r.fail(uint32(len(r.data)), "the file ends inside its header")
		return 0
	}
	return binary.LittleEndian.Uint32(r.data[at:])
}

func (r *reader) count(at uint32, what string, limit uint32) int {
	n := r.field(at)
	if n > limit && r.err == nil {
		r.err = fmt.Errorf("byte %d: the header claims %d %s, and the limit is %d", at, n, what, limit)
	}
	return int(min(n, limit))
}

// words reads the n words that the header field at the given byte points to.
func (r *reader) words(at uint32, what string, n int) []uint32 {
	start := r.field(at)
	if end := int64(start) + 4*int64(n); n > 0 && end > int64(len(r.data)) {
		r.fail(at, "the %s runs to byte %d, but the file has %d bytes", what, end, len(r.data))
	}
	if r.err != nil || n == 0 {
		return nil
	}
	words := make([]uint32, n)
	for i := range words {
		words[i] = binary.LittleEndian.Uint32(r.data[int(start)+4*i:])
	}
	return words
}

func (r *reader) names(at uint32, what string, n int) []string {
	names := slices.Grow([]string(nil), n)
	for i, start := range r.words(at, "table of "+what+" names", n) {
		name, _, ended := bytes.Cut(r.data[min(start, uint32(len(r.data))):], []byte{0})
		switch {
		case !ended:
			r.fail(start, "the name of %s %d runs past the end of the file", what, i)
			return nil
		case len(name) > op.MaxName:
			r.fail(start, "the name of %s %d is longer than the limit of %d bytes", what, i, op.MaxName)
			return nil
		}
		names = append(names, string(name))
	}
	return names
}

// Encode returns f as a .cob file, laid out as the original compiler does it.
// The version written is 6 if f says so or has sounds, and otherwise 4.
func (f *File) Encode() []byte {
	version, out := 4, make([]byte, headerSize4)
	if f.Version == 6 || len(f.Sounds) > 0 {
		version, out = 6, make([]byte, headerSize6)
	}
	set := func(at, v int) { binary.LittleEndian.PutUint32(out[at:], uint32(v)) }
	set(atVersion, version)
	set(atScriptCount, len(f.Scripts))
	set(atPieceCount, len(f.Pieces))
	set(atCodeWords, len(f.Code))
	set(atStaticCount, f.Statics)
	set(atCode, len(out))
	for _, w := range f.Code {
		out = binary.LittleEndian.AppendUint32(out, w)
	}
	set(atEntries, len(out))
	var names []string
	for _, s := range f.Scripts {
		out = binary.LittleEndian.AppendUint32(out, uint32(s.Entry))
		names = append(names, s.Name)
	}
	table := len(out)
	set(atScriptNames, table)
	set(atPieceNames, table+4*len(names))
	names = append(names, f.Pieces...)
	if version == 6 {
		set(atSoundNames, table+4*len(names))
		set(atSoundCount, len(f.Sounds))
		names = append(names, f.Sounds...)
	}
	out = append(out, make([]byte, 4*len(names))...)
	set(atStrings, len(out))
	for i, name := range names {
		set(table+4*i, len(out))
		out = append(append(out, name...), 0)
	}
	return out
}
