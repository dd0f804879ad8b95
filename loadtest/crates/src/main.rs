//! Takes pqbatch's name for a scheme, and times the crate that is its peer. Prints a line for each
//! operation: the scheme, the operation, the crate, and the time-stamp cycles of the best call.

use std::arch::x86_64::_rdtsc;
use std::hint::black_box;
use std::process::exit;
use std::time::{Duration, Instant};

struct Timer<'a> {
    scheme: &'a str,
}

impl Timer<'_> {
    fn report<T>(&self, operation: &str, peer: &str, mut run: impl FnMut() -> T) {
        let mut best = u64::MAX;
        let begun = Instant::now();
        while begun.elapsed() < Duration::from_millis(100) {
            let start = unsafe { _rdtsc() };
            black_box(run());
            best = best.min(unsafe { _rdtsc() } - start);
        }
        println!("{},{operation},{peer},{best}", self.scheme);
    }
}

/// The crate has HQC 5.0, which does nearly the same work as 5.1 but gives other secrets.
fn hqc<P: hqcr::HqcParams>(timer: &Timer) {
    let seed = [1; hqcr::SEED_BYTES];
    let (public_key, key) = hqcr::kem::keygen_from_seed::<P>(&seed);
    let salt = [2; hqcr::SALT_BYTES];
    let (secret, ciphertext) = hqcr::kem::encaps_deterministic(&public_key, &vec![3; P::K], &salt);
    assert_eq!(hqcr::decaps(&key, &ciphertext), secret);
    timer.report("decapsulate", "hqcr", || hqcr::decaps(&key, black_box(&ciphertext)));
    timer.report("keygen", "hqcr", || hqcr::kem::keygen_from_seed::<P>(black_box(&seed)));
}

/// PQClean's code, which takes AVX2 where it has it. Its NewHope is version 1.0, in plain C.
macro_rules! pqclean {
    ($timer:expr, $library:ident :: $set:ident) => {{
        use $library::$set::{decapsulate, encapsulate, keypair};
        let peer = stringify!($library).replace('_', "-");
        let (public_key, key) = keypair();
        let (secret, ciphertext) = encapsulate(&public_key);
        assert!(decapsulate(&ciphertext, &key) == secret);
        $timer.report("decapsulate", &peer, || decapsulate(black_box(&ciphertext), &key));
        $timer.report("keygen", &peer, keypair);
    }};
}

fn main() {
    let scheme = std::env::args().nth(1).unwrap_or_default();
    let timer = Timer { scheme: &scheme };
    match scheme.as_str() {
        "hqc1v5.1" => hqc::<hqcr::Hqc128>(&timer),
        "hqc3v5.1" => hqc::<hqcr::Hqc192>(&timer),
        "hqc5v5.1" => hqc::<hqcr::Hqc256>(&timer),
        "ntruhps2048509" => pqclean!(timer, pqcrypto_ntru::ntruhps2048509),
        "ntruhps2048677" => pqclean!(timer, pqcrypto_ntru::ntruhps2048677),
        "ntruhps4096821" => pqclean!(timer, pqcrypto_ntru::ntruhps4096821),
        "ntruhrss701" => pqclean!(timer, pqcrypto_ntru::ntruhrss701),
        "lightsaber" => pqclean!(timer, pqcrypto_saber::lightsaber),
        "saber" => pqclean!(timer, pqcrypto_saber::saber),
        "firesaber" => pqclean!(timer, pqcrypto_saber::firesaber),
        "newhope512cca" => pqclean!(timer, pqcrypto_newhope::newhope512cca),
        "newhope1024cca" => pqclean!(timer, pqcrypto_newhope::newhope1024cca),
        "newhope1024cpa" => pqclean!(timer, pqcrypto_newhope::newhope1024cpa),
        _ => {
            eprintln!("no crate is the peer of '{scheme}'; `./dev bench` has the other peers");
            exit(2);
        }
    }
}
