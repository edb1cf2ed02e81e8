package bos

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// read returns a file's text with its lines ended by \n.
func (p *preprocessor) read(name string) (string, error) {
	f, err := p.fsys.Open(name)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, int64(maxSourceBytes-p.bytes)+1))
	if err != nil {
		return "", err
	}
	p.bytes += len(data)
	if p.bytes > maxSourceBytes {
		return "", fmt.Errorf("the source, with its includes, is past the limit of %d bytes", maxSourceBytes)
	}
	return decode(data)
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
	valid := strings.Map(func(r rune) rune { return r }, text)
	return strings.Split(strings.TrimSuffix(valid, "\n"), "\n")
}

func decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return "", err
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(data), "\r\n", "\n"), "\r", "\n"), nil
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
		found, ok := p.find(folder, name)
		if !ok {
			continue
		}
		source, err := p.read(found)
		if failure, ok := errors.AsType[*fs.PathError](err); ok {
			p.fail(at, "cannot read %q: %v", found, failure.Err)
		} else if err != nil {
			p.fail(at, "%v", err)
		}
		p.process(found, source, depth+1)
		return
	}
	p.fail(at, "cannot find %.200q in %q; correct the name or add its folder to those searched", name, folders)
}

// find looks for a regular file. Letter case matters only to choose between
// files, since scripts are written on systems that ignore it.
func (p *preprocessor) find(folder, name string) (string, bool) {
	for part := range strings.SplitSeq(path.Clean(name), "/") {
		if _, err := fs.Stat(p.fsys, path.Join(folder, part)); err != nil {
			entries, _ := fs.ReadDir(p.fsys, path.Clean(folder)) // a folder that cannot be listed has no match
			i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), part) })
			if i < 0 {
				return "", false
			}
			part = entries[i].Name()
		}
		folder = path.Join(folder, part)
	}
	info, err := fs.Stat(p.fsys, folder)
	return folder, err == nil && info.Mode().IsRegular()
}
