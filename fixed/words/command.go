package words

import "strings"

// Command gives a program and its arguments as a POSIX shell reads them.
func Command(args ...string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:=+-"
	var line []string
	for _, word := range args {
		if word == "" || word != "{}" && strings.Trim(word, plain) != "" {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line = append(line, word)
	}
	return strings.Join(line, " ")
}

// Argument keeps a file's name from being read as a flag.
func Argument(path string) string {
	if strings.HasPrefix(path, "-") {
		return "./" + path
	}
	return path
}
