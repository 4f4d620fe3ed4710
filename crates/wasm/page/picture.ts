// Drawing a slice in shades of grey.
import { type DataType, type Elements, type TypedArray } from "../js/index.js";

const DRAWN_TYPES = /^(bool|u?int\d+|float(16|32|64)|complex(64|128)|numpy\.(datetime|timedelta)64)$/;

function fromFloat16(bits: number): number {
  const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
  return exponent === 31 ? NaN : sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

/** The numbers to draw, which for a complex type are magnitudes. */
export function numbersOf(data: Elements, dataType: DataType): Float64Array | undefined {
  const name = typeof dataType === "string" ? dataType : dataType.name;
  if (!DRAWN_TYPES.test(name)) return undefined;
  if (name === "float16") return Float64Array.from(new Uint16Array((data as TypedArray).buffer), fromFloat16);
  const numbers = Float64Array.from(data as ArrayLike<number | bigint>, Number);
  if (!name.startsWith("complex")) return numbers;
  return numbers.subarray(numbers.length / 2).map((_, at) => Math.hypot(numbers[2 * at], numbers[2 * at + 1]));
}

/** Leaves NaN and the infinities transparent, and says what the shades mean. */
export function draw(canvas: HTMLCanvasElement, numbers: Float64Array, width: number): string {
  const finite = numbers.filter(Number.isFinite);
  const low = finite.reduce((a, b) => Math.min(a, b), Infinity);
  const high = finite.reduce((a, b) => Math.max(a, b), -Infinity);
  const image = new ImageData(width, numbers.length / width);
  numbers.forEach((value, at) => {
    if (!Number.isFinite(value)) return;
    image.data.fill(high > low ? 255 * ((value - low) / (high - low)) : 0, 4 * at, 4 * at + 3);
    image.data[4 * at + 3] = 255;
  });
  [canvas.width, canvas.height] = [image.width, image.height];
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  const short = (value: number): number => Number(value.toPrecision(6));
  return finite.length > 0 ? `Black is ${short(low)}, white ${short(high)}.` : "No value is finite.";
}
