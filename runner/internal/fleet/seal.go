package fleet

import (
	"crypto/ecdh"
	"crypto/hpke"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// A key opens what was sealed for its side. Letters are in refs that an agent can read. So hidden tests travel only
// encrypted, as does all that a worker writes, since a reviewer's log or findings may quote them.
type key struct{ hpke.PrivateKey }

const sealedFor = "loop letter"

func kem() hpke.KEM { return hpke.DHKEM(ecdh.X25519()) }

func newKey() (key, error) {
	private, err := kem().GenerateKey()
	return key{private}, err
}

// keyIn returns the key in a file, which is made if need be. A run that starts again must read what was sent to the last.
func keyIn(file string) (key, error) {
	stored, _ := os.ReadFile(file)
	if private, err := kem().NewPrivateKey(stored); err == nil {
		return key{private}, nil
	}
	k, err := newKey()
	if err == nil {
		stored, err = k.Bytes()
	}
	if err != nil {
		return k, err
	}
	return k, errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, stored, 0o600))
}

func (k key) public() []byte { return k.PublicKey().Bytes() }

func seal(value any, public []byte) ([]byte, error) {
	to, errKey := kem().NewPublicKey(public)
	plain, err := json.Marshal(value)
	err = errors.Join(errKey, err)
	if err != nil {
		return nil, fmt.Errorf("a letter cannot be encrypted: %w", err)
	}
	return hpke.Seal(to, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(sealedFor), plain)
}

func (k key) open(sealed []byte, into any) error {
	plain, err := hpke.Open(k.PrivateKey, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(sealedFor), sealed)
	if err != nil {
		return fmt.Errorf("a letter cannot be decrypted: %w", err)
	}
	return json.Unmarshal(plain, into)
}
