import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.security.SecureRandom;
import java.util.HexFormat;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.crypto.kems.MLKEMGenerator;
import org.bouncycastle.crypto.params.MLKEMParameters;
import org.bouncycastle.crypto.params.MLKEMPublicKeyParameters;
import org.bouncycastle.pqc.crypto.hqc.HQCKEMGenerator;
import org.bouncycastle.pqc.crypto.hqc.HQCParameters;
import org.bouncycastle.pqc.crypto.hqc.HQCPublicKeyParameters;
import org.bouncycastle.pqc.crypto.ntru.NTRUKEMGenerator;
import org.bouncycastle.pqc.crypto.ntru.NTRUParameters;
import org.bouncycastle.pqc.crypto.ntru.NTRUPublicKeyParameters;
import org.bouncycastle.pqc.crypto.ntruprime.SNTRUPrimeKEMGenerator;
import org.bouncycastle.pqc.crypto.ntruprime.SNTRUPrimeParameters;
import org.bouncycastle.pqc.crypto.ntruprime.SNTRUPrimePublicKeyParameters;
import org.bouncycastle.pqc.legacy.bike.BIKEKEMGenerator;
import org.bouncycastle.pqc.legacy.bike.BIKEParameters;
import org.bouncycastle.pqc.legacy.bike.BIKEPublicKeyParameters;

/**
 * Bouncy Castle as a sender. Takes pqbatch's name for a scheme. For each line of a public key,
 * prints a ciphertext and a secret; all hex.
 */
@SuppressWarnings("deprecation")
public final class Encapsulate {
  private static final SecureRandom RANDOM = new SecureRandom();

  private static SecretWithEncapsulation send(String scheme, byte[] key) {
    return switch (scheme) {
      case "bikel1" -> bike(BIKEParameters.bike128, key);
      case "bikel3" -> bike(BIKEParameters.bike192, key);
      case "bikel5" -> bike(BIKEParameters.bike256, key);
      case "hqc1v5.1" -> hqc(HQCParameters.hqc128, key);
      case "hqc3v5.1" -> hqc(HQCParameters.hqc192, key);
      case "hqc5v5.1" -> hqc(HQCParameters.hqc256, key);
      case "mlkem768" -> mlKem(MLKEMParameters.ml_kem_768, key);
      case "mlkem1024" -> mlKem(MLKEMParameters.ml_kem_1024, key);
      case "ntruhps2048509" -> ntru(NTRUParameters.ntruhps2048509, key);
      case "ntruhps2048677" -> ntru(NTRUParameters.ntruhps2048677, key);
      case "ntruhps4096821" -> ntru(NTRUParameters.ntruhps4096821, key);
      case "ntruhrss701" -> ntru(NTRUParameters.ntruhrss701, key);
      case "sntrup761" -> new SNTRUPrimeKEMGenerator(RANDOM).generateEncapsulated(
          new SNTRUPrimePublicKeyParameters(SNTRUPrimeParameters.sntrup761, key));
      default -> throw new IllegalArgumentException("no such scheme here: " + scheme);
    };
  }

  private static SecretWithEncapsulation bike(BIKEParameters set, byte[] key) {
    return new BIKEKEMGenerator(RANDOM).generateEncapsulated(new BIKEPublicKeyParameters(set, key));
  }

  private static SecretWithEncapsulation hqc(HQCParameters set, byte[] key) {
    return new HQCKEMGenerator(RANDOM).generateEncapsulated(new HQCPublicKeyParameters(set, key));
  }

  private static SecretWithEncapsulation mlKem(MLKEMParameters set, byte[] key) {
    return new MLKEMGenerator(RANDOM).generateEncapsulated(new MLKEMPublicKeyParameters(set, key));
  }

  private static SecretWithEncapsulation ntru(NTRUParameters set, byte[] key) {
    return new NTRUKEMGenerator(RANDOM).generateEncapsulated(new NTRUPublicKeyParameters(set, key));
  }

  public static void main(String[] args) throws IOException {
    HexFormat hex = HexFormat.of();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null;) {
      SecretWithEncapsulation sent = send(args[0], hex.parseHex(line));
      System.out.println(
          hex.formatHex(sent.getEncapsulation()) + " " + hex.formatHex(sent.getSecret()));
    }
  }
}
