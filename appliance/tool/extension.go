package tool

import "sync"

// Following returns a function that lists the tools of something that changes,
// such as the connected accounts. It makes them anew only when current returns another pointer.
func Following[T any](current func() *T, build func(T) []*Tool) func() []*Tool {
	var mu sync.Mutex
	var madeFor *T
	var tools []*Tool
	return func() []*Tool {
		mu.Lock()
		defer mu.Unlock()
		if now := current(); now != madeFor {
			madeFor, tools = now, build(*now)
		}
		return tools
	}
}
