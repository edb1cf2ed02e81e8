package vfs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/bits"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/kbot-replay/kbot-replay/sim/defs/tdf"
)

// An archive (.hpi, .ufo, .ccx or .gp3) has little-endian integers, and its offsets
// count from the start of the file.
//
//	header     "HAPI", u32 version, u32 end of the directory, u32 key, u32 root folder
//	folder     u32 count, u32 offset of the entries
//	entry      u32 offset of the name, u32 offset of a folder or file, u8 is a folder
//	file       u32 offset of the data, u32 unpacked size, u8 method
//
// Everything after the header is masked with the key and its own offset.

// The limits of one archive.
const (
	maxDirectoryBytes = 16 << 20
	maxEntries        = 100_000
	maxDepth          = 32
	maxFileBytes      = 128 << 20 // unpacked
	maxNameBytes      = 255
)

const (
	headerSize = 20
	version    = 0x00010000
	entrySize  = 9
)

// archive is an opened archive. It holds the directory and no file handle, so
// it needs no closing. Paths in it ignore ASCII case.
type archive struct {
	fsys fs.FS
	name string
	key  byte
	root *node
}

// node is a file or a folder.
type node struct {
	name, folded string
	folder       bool
	children     []*node // sorted by folded name
	offset, size int64
	packed       bool
}

// OpenArchive reads the directory of the archive with the given name.
func OpenArchive(fsys fs.FS, name string) (fs.FS, error) {
	a := &archive{fsys: fsys, name: name}
	err := a.with(func(r reader) error {
		header, err := r.read(0, headerSize, "the header")
		if err != nil {
			return err
		}
		if string(header[:4]) != "HAPI" {
			return fmt.Errorf("not an archive: it starts with %q, not \"HAPI\"", header[:4])
		}
		if found := u32(header, 4); found != version {
			return fmt.Errorf("archive version %#x is not supported; want %#x, as Total Annihilation writes",
				found, version)
		}
		end := u32(header, 8)
		if end > maxDirectoryBytes {
			return fmt.Errorf("the directory claims %d bytes; the limit is %d", end, maxDirectoryBytes)
		}
		a.key, r.key = header[12], header[12]
		d := directory{archiveSize: r.size, seen: map[int64]bool{}}
		d.data, err = r.read(0, end, "the directory")
		if err != nil {
			return err
		}
		a.root = &node{name: ".", folder: true}
		return d.folder(a.root, u32(header, 16), 0)
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

func u32(b []byte, at int64) int64 { return int64(binary.LittleEndian.Uint32(b[at:])) }

// reader reads and unmasks parts of the archive.
type reader struct {
	file io.ReaderAt
	size int64
	key  byte
}

func (a *archive) with(use func(reader) error) error {
	file, err := a.fsys.Open(a.name)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	at, ok := file.(io.ReaderAt)
	if !ok {
		return errors.New("the archive cannot be read at an offset; copy it into a folder")
	}
	return use(reader{at, info.Size(), a.key})
}

func (r reader) read(offset, n int64, what string) ([]byte, error) {
	if offset+n > r.size {
		return nil, fmt.Errorf("cut off: %s ends at byte %d, but the archive has %d", what, offset+n, r.size)
	}
	data := make([]byte, n)
	if _, err := io.ReadFull(io.NewSectionReader(r.file, offset, n), data); err != nil {
		return nil, err
	}
	if r.key != 0 && r.key != 0xFF {
		mask := bits.RotateLeft8(r.key, 2)
		for i := range data {
			data[i] ^= mask ^ byte(offset+int64(i))
		}
	}
	return data, nil
}

type directory struct {
	data        []byte
	archiveSize int64
	seen        map[int64]bool // the folders so far, by offset
	entries     int64
}

func (d *directory) slice(offset, n int64, what string) ([]byte, error) {
	if offset < headerSize || offset+n > int64(len(d.data)) {
		return nil, fmt.Errorf("corrupt: %s at byte %d lies outside the directory of %d bytes",
			what, offset, len(d.data))
	}
	return d.data[offset : offset+n], nil
}

func (d *directory) folder(folder *node, offset int64, depth int) error {
	if d.seen[offset] {
		return fmt.Errorf("corrupt: the directory has a cycle; folder %q leads back to byte %d", folder.name, offset)
	}
	d.seen[offset] = true
	if depth > maxDepth {
		return fmt.Errorf("folders nest more than %d deep, which is the limit", maxDepth)
	}
	record, err := d.slice(offset, 8, "a folder")
	if err != nil || u32(record, 0) == 0 {
		return err
	}
	d.entries += u32(record, 0)
	if d.entries > maxEntries {
		return fmt.Errorf("the directory claims %d entries or more; the limit is %d", d.entries, maxEntries)
	}
	entries, err := d.slice(u32(record, 4), u32(record, 0)*entrySize, "a folder's list")
	if err != nil {
		return err
	}
	for entry := range slices.Chunk(entries, entrySize) {
		child, err := d.entry(entry, depth)
		if err != nil {
			return err
		}
		folder.children = append(folder.children, child)
	}
	// Of two equal names the last wins.
	slices.Reverse(folder.children)
	slices.SortStableFunc(folder.children, func(a, b *node) int { return strings.Compare(a.folded, b.folded) })
	folder.children = slices.CompactFunc(folder.children, func(a, b *node) bool { return a.folded == b.folded })
	return nil
}

func (d *directory) entry(entry []byte, depth int) (*node, error) {
	name, err := d.name(u32(entry, 0))
	if err != nil {
		return nil, err
	}
	n := &node{name: name, folded: tdf.Lower(name), folder: entry[8]&1 != 0}
	if n.folder {
		return n, d.folder(n, u32(entry, 4), depth+1)
	}
	record, err := d.slice(u32(entry, 4), 9, "a file's record")
	if err != nil {
		return nil, err
	}
	n.offset = u32(record, 0)
	n.size = u32(record, 4)
	n.packed = record[8] != 0
	if n.size > 0 && n.offset >= d.archiveSize {
		return nil, fmt.Errorf("cut off: %q starts at byte %d, but the archive has %d", name, n.offset, d.archiveSize)
	}
	return n, nil
}

func (d *directory) name(offset int64) (string, error) {
	if _, err := d.slice(offset, 1, "a name"); err != nil {
		return "", err
	}
	raw, _, ended := bytes.Cut(d.data[offset:min(offset+maxNameBytes+1, int64(len(d.data)))], []byte{0})
	name, err := charmap.Windows1252.NewDecoder().String(string(raw))
	if err != nil || !ended || name == "." || !fs.ValidPath(name) || strings.ContainsAny(name, `/\`) {
		return "", fmt.Errorf("corrupt: %.40q at byte %d is not a file name", raw, offset)
	}
	return name, nil
}
