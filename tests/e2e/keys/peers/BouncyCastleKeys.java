// Writes keys as Bouncy Castle saves them, with its ciphertexts and secrets. See README.md.
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.Security;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.HexFormat;
import javax.crypto.KeyGenerator;
import org.bouncycastle.jcajce.SecretKeyWithEncapsulation;
import org.bouncycastle.jcajce.interfaces.MLKEMPrivateKey;
import org.bouncycastle.jcajce.spec.KEMGenerateSpec;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.pqc.jcajce.provider.BouncyCastlePQCProvider;

public class BouncyCastleKeys {
  /** Arguments: DIRECTORY, then any number of older:SET, iso:SET, bike:SET, hqc:SET or mlkem:SET. */
  public static void main(String[] args) throws Exception {
    Security.addProvider(new BouncyCastleProvider());
    Security.addProvider(new BouncyCastlePQCProvider());
    for (String job : Arrays.copyOfRange(args, 1, args.length)) {
      String[] parts = job.split(":");
      write(Path.of(args[0]), parts[0], parts[1]);
    }
  }

  static void write(Path directory, String api, String set) throws Exception {
    boolean older = api.equals("older") || api.equals("bike") || api.equals("hqc");
    String provider = older ? "BCPQC" : "BC";
    String algorithm = switch (api) {
      case "bike", "hqc" -> api.toUpperCase();
      case "mlkem" -> "ML-KEM";
      default -> "CMCE";
    };
    String specs = "org.bouncycastle." + (older ? "pqc." : "") + "jcajce.spec.";
    Class<?> spec = Class.forName(specs + algorithm.replace("-", "") + "ParameterSpec");
    KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm, provider);
    generator.initialize((AlgorithmParameterSpec) spec.getField(set).get(null));
    KeyPair pair = generator.generateKeyPair();

    String scheme = set.replace("_", "").replace("bike128", "bikel1");
    scheme = scheme.replace("bike192", "bikel3").replace("bike256", "bikel5");
    String stem = "bc-" + api + "-" + scheme;
    scheme = scheme.replace("hqc128", "hqc1v5.1").replace("hqc192", "hqc3v5.1");
    scheme = scheme.replace("hqc256", "hqc5v5.1");
    Files.write(directory.resolve(stem + ".der"), pair.getPrivate().getEncoded());
    if (pair.getPrivate() instanceof MLKEMPrivateKey key) {
      Files.write(directory.resolve(stem + ".seed.der"), key.getPrivateKey(true).getEncoded());
      Files.write(directory.resolve(stem + ".expanded.der"), key.getPrivateKey(false).getEncoded());
    }

    KeyGenerator sender = KeyGenerator.getInstance(algorithm, provider);
    int bits = !older ? 256 : set.matches(".*(348864|bike128).*") ? 128
        : set.matches(".*(460896|bike192).*") ? 192 : 256;
    sender.init(new KEMGenerateSpec.Builder(pair.getPublic(), "AES", bits).withNoKdf().build());
    SecretKeyWithEncapsulation sent = (SecretKeyWithEncapsulation) sender.generateKey();
    byte[] spki = pair.getPublic().getEncoded();
    HexFormat hex = HexFormat.of();
    String json = """
        {
          "scheme": "%s",
          "spki_size": %d,
          "spki_start": "%s",
          "spki_sha256": "%s",
          "ciphertext": "%s",
          "secret": "%s"
        }
        """.formatted(scheme, spki.length, hex.formatHex(spki, 0, 64),
        hex.formatHex(MessageDigest.getInstance("SHA-256").digest(spki)),
        hex.formatHex(sent.getEncapsulation()), hex.formatHex(sent.getEncoded()));
    Files.writeString(directory.resolve(stem + ".json"), json);
  }
}
