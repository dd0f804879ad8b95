//! Prints the microseconds that the crate `hpke` takes to open an mlkem768 message.
//! Its input is what `open seal mlkem768` prints; see ../../open.cc.

use std::hint::black_box;
use std::io::stdin;
use std::time::{Duration, Instant};

use hpke::{aead::AesGcm128, kdf::HkdfSha256, kem::MlKem768, Deserializable, Kem, OpModeR};

const ENC_BYTES: usize = 1088;
const INFO: &[u8] = b"bench";
const SPAN: usize = 16; // Messages that are timed together.

fn from_hex(text: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(&text[at..at + 2], 16).expect("the input is hex");
    (0..text.len()).step_by(2).map(byte).collect()
}

fn main() {
    let lines: Vec<Vec<u8>> = stdin().lines().map(|line| from_hex(&line.unwrap())).collect();
    let key = <MlKem768 as Kem>::PrivateKey::from_bytes(&lines[0]).unwrap();
    let messages = &lines[1..];
    let open = |message: &[u8]| {
        let (enc, ciphertext) = message.split_at(ENC_BYTES);
        let enc = <MlKem768 as Kem>::EncappedKey::from_bytes(enc).unwrap();
        let mode = OpModeR::Base;
        hpke::single_shot_open::<AesGcm128, HkdfSha256, MlKem768>(
            &mode, &key, &enc, INFO, ciphertext, b"",
        )
        .unwrap()
    };
    for (i, message) in messages.iter().enumerate() {
        assert_eq!(open(message), [i as u8; 64]);
    }

    let mut best = Duration::MAX;
    let begun = Instant::now();
    while begun.elapsed() < Duration::from_millis(300) {
        for span in messages.chunks_exact(SPAN) {
            let start = Instant::now();
            for message in span {
                black_box(open(message));
            }
            best = best.min(start.elapsed());
        }
    }
    println!("{:.3}", best.as_secs_f64() * 1e6 / SPAN as f64);
}
