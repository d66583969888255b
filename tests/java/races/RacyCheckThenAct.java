/** Two withdrawals both pass the check, and the program fails. */
public final class RacyCheckThenAct {
    private int balance = 100;

    private void withdraw(int amount, Runnable meanwhile) {
        if (balance >= amount) {
            meanwhile.run();
            balance -= amount;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        RacyCheckThenAct account = new RacyCheckThenAct();
        Gate gate = new Gate();
        Runnable stop = gate::stop;
        Runnable nothing = () -> {};

        Gate.race(() -> account.withdraw(70, stop), () -> {
            gate.awaitArrival();
            account.withdraw(60, nothing);
            gate.unseenOpen();
        });
        System.out.println("balance: " + account.balance);
        System.exit(account.balance < 0 ? 1 : 0);
    }
}
