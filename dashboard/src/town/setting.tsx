export { MEADOW as TOWN } from "../farm/meadow";
