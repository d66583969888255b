// The balance is checked and then debited, each under the account's monitor, but not both at once.
public class OverdrawnAccount {
    private static final int ACCOUNTS = 100;

    private int balance = 1;

    private synchronized int balance() {
        return balance;
    }

    private synchronized void debit() {
        balance--;
    }

    private static void charge(OverdrawnAccount[] accounts) {
        for (OverdrawnAccount account : accounts) {
            if (account.balance() > 0) {
                account.debit();
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        OverdrawnAccount[] accounts = new OverdrawnAccount[ACCOUNTS];
        for (int i = 0; i < ACCOUNTS; i++) {
            accounts[i] = new OverdrawnAccount();
        }
        Thread other = new Thread(() -> charge(accounts));
        other.start();
        charge(accounts);
        other.join();
        for (OverdrawnAccount account : accounts) {
            if (account.balance() < 0) {
                throw new AssertionError("an account is overdrawn");
            }
        }
    }
}
