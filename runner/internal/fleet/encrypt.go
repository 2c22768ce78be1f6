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

// A privateKey decrypts the messages for its side. Messages are in refs that an agent can read, so hidden tests travel
// only encrypted. So does all that a worker writes, since a reviewer's log or findings may quote them.
type privateKey struct{ hpke.PrivateKey }

const hpkeInfo = "loop letter"

func kem() hpke.KEM { return hpke.DHKEM(ecdh.X25519()) }

func newKey() (privateKey, error) {
	key, err := kem().GenerateKey()
	return privateKey{key}, err
}

// loadOrCreateKey keeps a key in a file, because a run that starts again must read what was sent to the last.
func loadOrCreateKey(file string) (privateKey, error) {
	stored, _ := os.ReadFile(file)
	if key, err := kem().NewPrivateKey(stored); err == nil {
		return privateKey{key}, nil
	}
	key, err := newKey()
	if err != nil {
		return privateKey{}, err
	}
	stored, err = key.Bytes()
	if err != nil {
		return privateKey{}, err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return privateKey{}, err
	}
	return key, os.WriteFile(file, stored, 0o600)
}

func (k privateKey) public() []byte { return k.PublicKey().Bytes() }

func encrypt(msg message, publicKey []byte) ([]byte, error) {
	to, errKey := kem().NewPublicKey(publicKey)
	plain, errJSON := json.Marshal(msg)
	if err := errors.Join(errKey, errJSON); err != nil {
		return nil, fmt.Errorf("a message cannot be encrypted: %w", err)
	}
	return hpke.Seal(to, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(hpkeInfo), plain)
}

func (k privateKey) decrypt(encrypted []byte) (message, error) {
	plain, err := hpke.Open(k.PrivateKey, hpke.HKDFSHA256(), hpke.AES256GCM(), []byte(hpkeInfo), encrypted)
	if err != nil {
		return message{}, fmt.Errorf("a message cannot be decrypted: %w", err)
	}
	var msg message
	err = json.Unmarshal(plain, &msg)
	return msg, err
}
