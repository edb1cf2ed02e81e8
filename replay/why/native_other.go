//go:build !linux

package why

import "errors"

func fixAddresses() (undo func()) { return func() {} }

func inspectProcess(int) (nativeProcess, error) {
	return nativeProcess{}, errors.New("those trials need Linux and glibc")
}
