// Command module is a WASI program for the tests.
package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"time"
)

func main() {
	switch os.Args[1] {
	case "shout":
		typed, _ := io.ReadAll(os.Stdin)
		stored, _ := os.ReadFile(os.Args[2])
		time.Sleep(time.Millisecond)
		fmt.Println(os.WriteFile("/workspace/out.txt", bytes.ToUpper(append(typed, stored...)), 0o644), os.WriteFile("/tmp/note", nil, 0o644))
		_, err := os.ReadFile("/etc/passwd")
		fmt.Fprint(os.Stderr, err)
		os.Exit(5)
	case "hoard":
		for kept := [][]byte{}; ; {
			kept = append(kept, make([]byte, 8<<20))
		}
	}
}
