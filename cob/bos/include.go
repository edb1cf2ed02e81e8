package bos

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

func (p *preprocessor) read(name string) (*sourceFile, error) {
	f, err := p.fsys.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := &p.opts.Cache.data
	data.Reset()
	if _, err := data.ReadFrom(io.LimitReader(f, int64(maxSourceBytes-p.bytes)+1)); err != nil {
		return nil, err
	}
	if err := p.count(data.Len()); err != nil {
		return nil, err
	}
	text, err := decode(data.Bytes())
	return &sourceFile{name: name, text: text, size: data.Len()}, err
}

// readHeader is read for a file that other sources may include too.
func (p *preprocessor) readHeader(name string) (*sourceFile, error) {
	if file := p.opts.Cache.headers[name]; file != nil {
		return file, p.count(file.size)
	}
	file, err := p.read(name)
	if err == nil {
		p.opts.Cache.headers[name] = file
	}
	return file, err
}

// count holds the bytes that are read to their limit.
func (p *preprocessor) count(bytes int) error {
	p.bytes += bytes
	if p.bytes > maxSourceBytes {
		return fmt.Errorf("the source, with its includes, is past the limit of %d bytes", maxSourceBytes)
	}
	return nil
}

// Lines returns a source file as a [cob.Source] holds it, or nil if it is not text.
func Lines(data []byte) []string {
	text, err := decode(data)
	if err != nil {
		return nil
	}
	return splitLines(text)
}

// splitLines replaces each byte that is not UTF-8, so that the columns stay as they are.
func splitLines(text string) []string {
	if !utf8.ValidString(text) {
		text = strings.Map(func(r rune) rune { return r }, text)
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

// decode returns a file's text with its lines ended by \n.
func decode(data []byte) (_ string, err error) {
	if len(data) > 0 && data[0] >= utf8.RuneSelf { // as every byte order mark starts
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	var text strings.Builder
	text.Grow(len(data))
	for found := true; found; {
		var line []byte
		line, data, found = bytes.Cut(data, []byte("\r"))
		text.Write(line)
		if found && !bytes.HasPrefix(data, []byte("\n")) {
			text.WriteByte('\n')
		}
	}
	return text.String(), err
}

// include processes the file that an #include names, every time it is named.
func (p *preprocessor) include(directive token, args []token, depth int) {
	if len(args) == 0 || args[0].kind != quoted {
		p.fail(directive.at, `#include needs a file name in quotes, as in #include "ports.h"`)
		return
	}
	at, name := args[0].at, strings.ReplaceAll(args[0].unquoted(), `\`, "/")
	p.includes++
	if p.includes > maxIncludes {
		p.fail(at, "more than the limit of %d includes", maxIncludes)
		return
	}
	if depth == maxIncludeDepth {
		p.fail(at, "includes nest more than %d deep; does %.60q include itself?", maxIncludeDepth, name)
		return
	}
	folders := append([]string{path.Dir(p.files[at.file].name)}, p.opts.Include...)
	for _, folder := range folders {
		found, known := p.opts.Cache.found[[2]string{folder, name}]
		if !known {
			found = p.find(folder, name)
			p.opts.Cache.found[[2]string{folder, name}] = found
		}
		if found == "" {
			continue
		}
		source, err := p.readHeader(found)
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			p.fail(at, "cannot read %q: %v", found, failure.Err)
		} else if err != nil {
			p.fail(at, "%v", err)
		} else {
			p.process(source, depth+1)
		}
		return
	}
	p.fail(at, "cannot find %.200q in %q; correct the name or add its folder to those searched", name, folders)
}

// find returns the path of a regular file, or "". Letter case matters only to choose between
// files, since scripts are written on systems that ignore it.
func (p *preprocessor) find(folder, name string) string {
	for part := range strings.SplitSeq(path.Clean(name), "/") {
		if _, err := fs.Stat(p.fsys, path.Join(folder, part)); err != nil {
			entries, _ := fs.ReadDir(p.fsys, path.Clean(folder)) // a folder that cannot be listed has no match
			i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), part) })
			if i < 0 {
				return ""
			}
			part = entries[i].Name()
		}
		folder = path.Join(folder, part)
	}
	if info, err := fs.Stat(p.fsys, folder); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	return folder
}
