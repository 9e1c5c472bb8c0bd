//go:build !linux

package daemon

func unmapCode() {}
