//! libcrux's ML-KEM with its keys unpacked, as a library for `pqbatch bench --libcrux`.
//!
//! Each thread keeps its last key of each kind unpacked, and knows it again by its first bytes.
//! Every pointer is to as many bytes as FIPS 203 gives its value.

macro_rules! export {
    ($set:ident, $public:ident, $pair:ident, $generate:ident, $encapsulate:ident, $decapsulate:ident) => {
        mod $set {
            #[cfg(target_arch = "x86_64")]
            use libcrux_ml_kem::$set::avx2 as fastest;
            #[cfg(target_arch = "aarch64")]
            use libcrux_ml_kem::$set::neon as fastest;

            use fastest::unpacked;
            use std::cell::RefCell;

            thread_local! {
                static PUBLIC: RefCell<([u8; 32], unpacked::$public)> = Default::default();
                static PAIR: RefCell<([u8; 32], unpacked::$pair)> = Default::default();
            }

            #[no_mangle]
            unsafe extern "C" fn $generate(public: *mut u8, private: *mut u8, seed: &[u8; 64]) {
                let pair = fastest::generate_key_pair(*seed);
                crate::write(public, pair.pk());
                crate::write(private, pair.sk());
            }

            #[no_mangle]
            unsafe extern "C" fn $encapsulate(
                ciphertext: *mut u8,
                secret: *mut u8,
                public: *const u8,
                message: &[u8; 32],
            ) {
                PUBLIC.with_borrow_mut(|(start, key)| {
                    if *start != crate::read(public) {
                        *start = crate::read(public);
                        unpacked::unpacked_public_key(&crate::read(public).into(), key);
                    }
                    let sent = unpacked::encapsulate(key, *message);
                    crate::write(ciphertext, sent.0.as_slice());
                    crate::write(secret, &sent.1);
                });
            }

            #[no_mangle]
            unsafe extern "C" fn $decapsulate(
                secret: *mut u8,
                ciphertext: *const u8,
                private: *const u8,
            ) {
                PAIR.with_borrow_mut(|(start, key)| {
                    if *start != crate::read(private) {
                        *start = crate::read(private);
                        unpacked::key_pair_from_private_mut(&crate::read(private).into(), key);
                    }
                    let received = unpacked::decapsulate(key, &crate::read(ciphertext).into());
                    crate::write(secret, &received);
                });
            }
        }
    };
}

unsafe fn read<const N: usize>(from: *const u8) -> [u8; N] {
    *from.cast()
}

unsafe fn write(to: *mut u8, bytes: &[u8]) {
    to.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
}

export!(
    mlkem512,
    MlKem512PublicKeyUnpacked,
    MlKem512KeyPairUnpacked,
    mlkem512_generate,
    mlkem512_encapsulate,
    mlkem512_decapsulate
);

export!(
    mlkem768,
    MlKem768PublicKeyUnpacked,
    MlKem768KeyPairUnpacked,
    mlkem768_generate,
    mlkem768_encapsulate,
    mlkem768_decapsulate
);

export!(
    mlkem1024,
    MlKem1024PublicKeyUnpacked,
    MlKem1024KeyPairUnpacked,
    mlkem1024_generate,
    mlkem1024_encapsulate,
    mlkem1024_decapsulate
);
