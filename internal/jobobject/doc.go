// Package jobobject starts a Windows process so that all that it starts can be
// ended with it. It is empty on other systems.
package jobobject
