// Command probe is a program for the shell server to run under Wine.
//
//	probe spawn FILE   starts "probe beat FILE" and waits for it
//	probe beat FILE    keeps growing FILE until it is ended, for at most a minute
//	probe ARG...       prints its arguments
package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"time"
)

func main() {
	switch args := os.Args[1:]; args[0] {
	case "spawn":
		self, _ := os.Executable() // Run reports a wrong one
		log.Fatal(exec.Command(self, "beat", args[1]).Run())
	case "beat":
		for beats := range 3000 {
			if err := os.WriteFile(args[1], make([]byte, beats+1), 0o600); err != nil {
				log.Fatal(err)
			}
			time.Sleep(20 * time.Millisecond)
		}
	default:
		fmt.Printf("%q\n", args)
	}
}
