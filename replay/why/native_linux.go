package why

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The arguments of personality(2).
const (
	addrNoRandomize = 0x0040000
	getPersonality  = 0xffffffff
)

// fixAddresses switches address randomisation off for the processes that this goroutine starts, until it
// calls undo. A sandbox may forbid that, which [inspectProcess] then shows.
func fixAddresses() (undo func()) {
	runtime.LockOSThread() // each thread has its own personality
	old, _, errno := unix.RawSyscall(unix.SYS_PERSONALITY, getPersonality, 0, 0)
	if errno != 0 {
		return runtime.UnlockOSThread
	}
	_, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, old|addrNoRandomize, 0, 0)
	return func() {
		_, _, _ = unix.RawSyscall(unix.SYS_PERSONALITY, old, 0, 0) // if this is forbidden, so was the change
		runtime.UnlockOSThread()
	}
}

// procFile returns a file of /proc, or "" if it cannot be read.
func procFile(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

// inspectProcess looks at a running engine, and returns an error if a [memorySetting] would not reach it.
// Behind a wrapper script, the engine is among the processes that have started no other.
func inspectProcess(pid int) (process nativeProcess, err error) {
	leaves := leavesOf(pid)
	if len(leaves) == 0 {
		return process, errors.New("its process cannot be found in /proc")
	}
	for _, leaf := range leaves {
		if !strings.Contains(procFile(leaf, "environ"), fillVariable+"=") {
			return process, fmt.Errorf("the variable %s does not reach its process", fillVariable)
		}
		hasDebugInfo, err := inspectLibraries(leaf)
		if err != nil {
			return process, err
		}
		personality, _ := strconv.ParseUint(strings.TrimSpace(procFile(leaf, "personality")), 16, 32)
		process.randomised = process.randomised || personality&addrNoRandomize == 0
		process.makesCode = process.makesCode || unnamedCode.MatchString(procFile(leaf, "maps"))
		process.hasDebugInfo = process.hasDebugInfo || hasDebugInfo
	}
	return process, nil
}

// parentLine matches the parent's id in /proc/PID/status.
var parentLine = regexp.MustCompile(`(?m)^PPid:\s*(\d+)`)

// leavesOf returns the members of a process group that have no child in it.
func leavesOf(group int) (members []int) {
	var parents []int
	entries, _ := os.ReadDir("/proc") // without it there are no members
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if own, groupErr := unix.Getpgid(pid); err != nil || groupErr != nil || own != group {
			continue
		}
		match := parentLine.FindStringSubmatch(procFile(pid, "status"))
		if match != nil && procFile(pid, "maps") != "" { // a process that has ended has no mappings
			parent, _ := strconv.Atoi(match[1])
			members, parents = append(members, pid), append(parents, parent)
		}
	}
	return slices.DeleteFunc(members, func(pid int) bool { return slices.Contains(parents, pid) })
}

var (
	// codeMapping matches the path of an executable mapping in /proc/PID/maps.
	codeMapping = regexp.MustCompile(`(?m)^\S+ r-xp [^/\n]*(/.*)$`)

	// unnamedCode matches an executable mapping of no file.
	unnamedCode = regexp.MustCompile(`(?m)^\S+ r.xp \S+ \S+ 0 *$`)

	// glibcName matches the C library of glibc. That of musl is libc.so, or ld-musl-ARCH.so.1.
	glibcName = regexp.MustCompile(`^libc(\.so\.6|-2\.\d+\.so)`)
)

// inspectLibraries returns an error unless the malloc of a process is glibc's.
func inspectLibraries(pid int) (hasDebugInfo bool, err error) {
	isMalloc := func(symbol elf.Symbol) bool { return symbol.Name == "malloc" && symbol.Section != elf.SHN_UNDEF }
	hasGlibc := false
	for _, match := range codeMapping.FindAllStringSubmatch(procFile(pid, "maps"), -1) {
		name := filepath.Base(match[1])
		hasGlibc = hasGlibc || glibcName.MatchString(name)
		file, err := elf.Open(match[1])
		if err != nil {
			continue // it is code that was made at run time
		}
		symbols, _ := file.DynamicSymbols() // a static program has none
		isOwn := !glibcName.MatchString(name) && !strings.HasPrefix(name, "ld-")
		hasDebugInfo = hasDebugInfo || isOwn && file.Section(".debug_info") != nil
		file.Close()
		if isOwn && slices.ContainsFunc(symbols, isMalloc) {
			return false, fmt.Errorf("%s replaces the malloc of glibc", name)
		}
	}
	if !hasGlibc {
		return false, errors.New("it does not load glibc; link it dynamically against that")
	}
	return hasDebugInfo, nil
}
