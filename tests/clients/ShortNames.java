import org.apache.hadoop.security.authentication.util.KerberosName;

/** Usage: ShortNames RULES PRINCIPAL... Prints the name that Hadoop gives each, or "refused". */
public class ShortNames {
    public static void main(String[] args) {
        KerberosName.setRules(args[0]);
        KerberosName.setRuleMechanism("hadoop");
        for (int i = 1; i < args.length; i++) {
            try {
                System.out.println(new KerberosName(args[i]).getShortName());
            } catch (Exception refusal) {
                System.out.println("refused");
            }
        }
    }
}
