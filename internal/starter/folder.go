package starter

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

func requireEmpty(dir string) error {
	const fix = "name a folder that is new or empty"
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %s", err, fix)
	}
	if len(entries) > 0 {
		return fmt.Errorf("%s already holds %s: %s", dir, entries[0].Name(), fix)
	}
	return nil
}

// creations are the files and folders that were not there before, oldest first, so that undo removes nothing else.
type creations []string

func (c *creations) writeAll(dir string, files map[string][]byte) error {
	for name, text := range files {
		if err := c.write(filepath.Join(dir, filepath.FromSlash(name)), text); err != nil {
			return fmt.Errorf("%w: name a folder that you can write to", err)
		}
	}
	return nil
}

func (c *creations) write(path string, text []byte) error {
	if err := c.makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	*c = append(*c, path)
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

func (c *creations) makeFolder(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || filepath.Dir(dir) == dir {
		return err
	}
	if err := c.makeFolder(filepath.Dir(dir)); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	*c = append(*c, dir)
	return nil
}

func (c *creations) undo() (err error) {
	for _, path := range slices.Backward(*c) {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
