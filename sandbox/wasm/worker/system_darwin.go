package worker

import "errors"

func volunteer() {}

func limitHeap(int64) error { return nil }

func preferHugePages([]byte) {}

// pageMap is Linux's alone. Here the image is mapped afresh after each run.
type pageMap struct{}

func openPageMap([]byte) *pageMap { return nil }

func (*pageMap) private() ([]int, error) { return nil, errors.ErrUnsupported }
