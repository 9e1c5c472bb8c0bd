package main

import (
	"context"

	"github.com/factotum/factotum/appliance/config"
	"github.com/factotum/factotum/images"
	"github.com/factotum/factotum/runtimes"
	"github.com/factotum/factotum/ui/terminal"
)

// prepare makes a part of the cache with no broker, and returns its folder.
func prepare(ctx context.Context, part terminal.Part, progress func(string)) (string, error) {
	cache, err := config.CacheDir()
	if err != nil {
		return "", err
	}
	if part == terminal.Runtimes {
		return runtimes.Install(ctx, cache, progress)
	}
	store := images.Store{CacheDir: cache, Progress: progress}
	image, err := store.Prepare(ctx, map[terminal.Part]string{terminal.TaskImage: "", terminal.BrowserImage: images.Browser}[part])
	return store.Dir(image.ID), err
}
