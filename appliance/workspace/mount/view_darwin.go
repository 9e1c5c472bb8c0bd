package mount

import "errors"

// ServeView fails.
func ServeView(int, View) error { return errors.New("a draft can be mounted only on Linux") }
