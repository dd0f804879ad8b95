import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import org.bouncycastle.crypto.SecretWithEncapsulation;
import org.bouncycastle.pqc.legacy.bike.BIKEKEMGenerator;
import org.bouncycastle.pqc.legacy.bike.BIKEParameters;
import org.bouncycastle.pqc.legacy.bike.BIKEPublicKeyParameters;

/**
 * Takes a scheme's name. For each line of a public key, prints a ciphertext and a secret; all hex.
 */
public final class Encapsulate {
  private static final Map<String, BIKEParameters> SCHEMES = Map.of("bikel1",
      BIKEParameters.bike128, "bikel3", BIKEParameters.bike192, "bikel5", BIKEParameters.bike256);

  public static void main(String[] args) throws IOException {
    HexFormat hex = HexFormat.of();
    BIKEKEMGenerator generator = new BIKEKEMGenerator(new SecureRandom());
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
    for (String line; (line = input.readLine()) != null;) {
      var key = new BIKEPublicKeyParameters(SCHEMES.get(args[0]), hex.parseHex(line));
      SecretWithEncapsulation sent = generator.generateEncapsulated(key);
      System.out.println(
          hex.formatHex(sent.getEncapsulation()) + " " + hex.formatHex(sent.getSecret()));
    }
  }
}
