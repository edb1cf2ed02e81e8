package bos

import "bytes"

// Cache spares work among compilations that read the same unchanging files, as a game's scripts mostly include the
// same few headers. It is for one goroutine.
type Cache struct {
	found   map[[2]string]string   // by folder and name, the path of an included file, or ""
	headers map[string]*sourceFile // the files that have been included, by path

	// Storage that each compilation uses again.
	data     bytes.Buffer // of the file that is being read
	tokens   []token
	pending  [maxIncludeDepth + 1][]token // not yet expanded, by the depth of their file
	macros   map[string]*macro
	literals []literal
	marks    []mark
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	return &Cache{found: map[[2]string]string{}, headers: map[string]*sourceFile{}, macros: map[string]*macro{}}
}
